"""The arcade round, which is played for the score alone: what is thrown, and the rules."""
