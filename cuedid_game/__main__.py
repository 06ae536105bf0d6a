"""Run the command line as ``python -m cuedid_game``."""

from cuedid_game.cli.main import main

if __name__ == "__main__":
    main()
