"""The real programs of a cluster, and stand-ins for what runs on its nodes."""
