"""Roost: one self-hosted dashboard for all your coding agents."""

__version__ = "0.2.0"
