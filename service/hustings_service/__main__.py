"""`python -m hustings_service` is the `hustings` command."""

from hustings_service.cli import main

if __name__ == "__main__":
    main()
