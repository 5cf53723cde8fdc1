"""`python -m evalspec` is the `evalspec` command."""

from evalspec.cli.main import main

if __name__ == "__main__":
    main()
