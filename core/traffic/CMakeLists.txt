rafter_add_library(
  PUBLIC core_kernel
  SOURCES
    cache_geometry.cpp
    capacity.cpp
    explanation.cpp
    gpu/gpu_execution.cpp
    gpu/gpu_launch.cpp
    gpu/gpu_traffic.cpp
    gpu/warp_accesses.cpp
    gpu/warp_sampler.cpp
    indirect.cpp
    model/boxes.cpp
    model/footprint.cpp
    model/reference_footprint.cpp
    model/reuse.cpp
    model/reuse_model.cpp
    plan/access_plan.cpp
    plan/addresses.cpp
    plan/divided_loops.cpp
    plan/guard_bounds.cpp
    plan/loop_periods.cpp
    plan/rewrite.cpp
    sampler/box_collector.cpp
    sampler/cache_warmer.cpp
    sampler/call_profile.cpp
    sampler/coarse_trace.cpp
    sampler/level_sampler.cpp
    sampler/line_box.cpp
    sampler/proportional_sample.cpp
    sampler/reference_classes.cpp
    sampler/sampled_caches.cpp
    sampler/segment_estimator.cpp
    sampler/whole_call_sampler.cpp
    sampler/window_planner.cpp
    sampler/window_simulator.cpp
    simulator/access_elision.cpp
    simulator/distinct_lines.cpp
    simulator/hierarchy.cpp
    simulator/line_events.cpp
    simulator/lru_sets.cpp
    simulator/previous_call.cpp
    simulator/set_shard.cpp
    simulator/simulate.cpp
    simulator/simulation.cpp
    simulator/steady_state.cpp
    simulator/thread_partition.cpp
    simulator/trace_generator.cpp
    simulator/work_estimator.cpp
    traffic.cpp
    traffic_query.cpp
    walk/cache_walk.cpp
    walk/scaled_kernel.cpp
)
# Unoptimised, the simulator is too slow to use or to test.
target_compile_options(core_traffic PRIVATE $<$<NOT:$<CONFIG:Release>>:-O2>)
# Unoptimized and instrumented, the simulator would exceed the tests' timeouts.
target_compile_options(core_traffic PRIVATE $<$<CONFIG:Sanitize>:-O2>)
