"""What happens in each recording. catalog.py lists the scenarios."""
