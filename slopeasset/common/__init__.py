"""What every app uses: the audit log, bulk writes, jobs, quantities, and the bases of pages and API resources."""
