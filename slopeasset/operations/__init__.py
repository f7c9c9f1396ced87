"""Keeping watch on the installation itself: its disks, processes, clock and backups."""
