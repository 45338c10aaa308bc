warpwatch_part(pprof USES formats hotspots http)
