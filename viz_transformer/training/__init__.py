"""How `viz-transformer train` makes a translator: `corpus` → `examples` → `learner` → `run`."""
