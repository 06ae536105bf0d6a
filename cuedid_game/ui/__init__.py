"""The pygame screens and sound: they draw state and send inputs to the app."""
