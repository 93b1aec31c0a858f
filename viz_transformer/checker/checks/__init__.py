"""One module for each thing that can be wrong. Each `check` takes a `Trial`, and yields findings and notes."""
