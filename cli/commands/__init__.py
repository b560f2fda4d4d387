"""One module for each subcommand: argument parsing and display only. Private."""
