"""Recognising people as they walk by."""
