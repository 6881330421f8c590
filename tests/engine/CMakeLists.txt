set(command ${HEDDLE} run ${CMAKE_CURRENT_SOURCE_DIR}/scheduling.cu)
add_heddle_test(engine/scheduling COMMAND ${command} LABELS engine)
foreach(threads 1 5)
  add_heddle_test(engine/scheduling/${threads}-threads COMMAND ${command} LABELS engine
                  ENVIRONMENT HEDDLE_THREADS=${threads} DEPENDS engine/scheduling)
endforeach()

foreach(part Faults Signals Exits Settings Cache)
  string(TOLOWER ${part} name)
  add_heddle_test(engine/${name} LABELS engine
                  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_engine.py ${HEDDLE} ${part})
endforeach()
add_heddle_test(engine/limits LABELS engine
                COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_limits.py ${HEDDLE})
add_heddle_test(engine/peers LABELS engine ENVIRONMENT HEDDLE_DEVICES=3
                COMMAND ${HEDDLE} run ${CMAKE_CURRENT_SOURCE_DIR}/peers.cu)
