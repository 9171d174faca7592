"""Notes that repeat or outdate each other: a model may propose pairs, and a person decides."""
