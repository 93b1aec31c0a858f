"""Text in, a trace out, for any model. `trained` and `pretrained` each supply a `Reader` and an `Engine`."""
