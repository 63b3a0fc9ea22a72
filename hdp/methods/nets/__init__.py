"""PyTorch networks and the one trainer that serves them all."""
