"""The classes of `group_sharded_parallel`, where libraries look for them."""
