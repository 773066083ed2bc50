"""Derivations, tables and plots."""
