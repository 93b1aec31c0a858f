"""The models that this package trains, the samples among them, ready to be traced."""
