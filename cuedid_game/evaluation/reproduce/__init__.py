"""The tables and figures of "Person Identification from Contextual Motion", measured again."""
