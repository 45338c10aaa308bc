warpwatch_part(revisions
  USES adapters args compare conductor config duel git model os profile report shards store)
