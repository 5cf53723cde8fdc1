"""The grammar, installed as `evalspec.grammar`."""
