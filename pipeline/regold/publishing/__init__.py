"""The Hub, the dataset card and exports."""
