"""Jinja2 templates for the parts of a tree that are not computed. Private."""
