"""Hugging Face models: `hub` fetches one, `opening` loads it, and `model` runs it."""
