warpwatch_part(pprof USES args hotspots http model report
  LIBRARIES warpwatch_protozero ZLIB::ZLIB)
