"""SEA-RAFT (Wang, Lipson and Deng, ECCV 2024), spring-M, for inference."""
