# What each principal may do, by name after the topic prefix. Strimzi users are made from this file,
# and the secured-Kafka test grants exactly this. Read and Write each imply Describe.
collector:
  topics: {samples: [Write], capacity: [Write]}
ranker:
  topics: {samples: [Read, DescribeConfigs], decisions: [Read, Write, DescribeConfigs]}
  groups: {ranker: [Read]}
actuator:
  topics: {decisions: [Read, DescribeConfigs], outcomes: [Read, Write, DescribeConfigs], capacity: [Read]}
  groups: {actuator: [Read]}
auditor:
  topics: {samples: [Read, DescribeConfigs], capacity: [Read, DescribeConfigs], decisions: [Read, DescribeConfigs], outcomes: [Read, DescribeConfigs]}
  groups: {ranker: [Describe]}
