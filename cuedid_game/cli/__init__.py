"""The ``cuedid`` command. Modules here import the rest of the package only inside a command."""
