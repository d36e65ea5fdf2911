"""The conformance checker."""
