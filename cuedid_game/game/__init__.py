"""Cues, collision and the rules of a session. No pygame, no clock, no I/O."""
