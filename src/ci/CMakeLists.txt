warpwatch_part(ci USES args compare conductor config duel git github history http model os pprof
  profile report revisions shards site store)
