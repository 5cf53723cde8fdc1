"""The report templates, installed as `evalspec.templates`."""
