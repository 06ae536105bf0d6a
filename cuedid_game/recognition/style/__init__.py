"""Recognising players from their responses to cues."""
