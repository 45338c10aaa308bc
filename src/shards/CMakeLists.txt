warpwatch_part(shards USES args conductor model)
