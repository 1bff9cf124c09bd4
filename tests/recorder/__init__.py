"""Records scenarios on a real Kubernetes control plane. See README.md."""
