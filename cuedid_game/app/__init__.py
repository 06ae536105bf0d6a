"""The loop that joins a source, the rules, the store and refitting. No pygame."""
