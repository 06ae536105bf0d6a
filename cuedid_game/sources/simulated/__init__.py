"""Simulated people, for the demo and for tests. They support no claim about accuracy."""
