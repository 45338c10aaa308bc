warpwatch_part(ci USES compare conductor config dashboard forge formats git history http machine_code pprof profiling report revisions shards sides store)
