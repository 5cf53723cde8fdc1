"""One file a family. Each fits a whole path of candidates."""
