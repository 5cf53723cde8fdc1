"""What evalspec does, as functions. The command line only adds arguments and printing."""
