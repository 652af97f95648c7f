"""Modules that the validation scripts share."""
