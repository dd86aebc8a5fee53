"""`python -m vidette` is the command line."""

from _vidette_programs import vidette as main

if __name__ == "__main__":
    main()
