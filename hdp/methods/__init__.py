"""How a risk is learned: the registry, the shared imputer and a module per paper."""
