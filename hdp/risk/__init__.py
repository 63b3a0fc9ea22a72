"""The served model: a risk, its interval, its setting and its explanation."""
