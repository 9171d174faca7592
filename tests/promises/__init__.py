"""Random histories, checked against the reference model. `make promises` is the long run."""
