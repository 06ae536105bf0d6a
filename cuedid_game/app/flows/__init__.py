"""What happens at a station, one subject a module.

A flow is a generator over a `Station`. It reads from top to bottom, and uses ``yield from`` for whatever takes time:
``station.ask`` for a page, ``station.run`` for a game, ``station.do`` for the store and ``station.think`` for a model.
"""
