"""The `evalspec` command. No other code prints."""
