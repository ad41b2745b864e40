"""The queues, the list of groups, and the details of one."""
