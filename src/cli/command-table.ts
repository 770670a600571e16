/** Every command and its summary, by group. `edd --help` needs nothing else loaded. */
export const COMMANDS: Record<string, Record<string, string>> = {
  Write: {
    init: 'Make a project with one working skill',
    new: 'Scaffold a skill and its evalsets',
    generate: "Rewrite a skill's generated files from its design.json",
    list: 'Show each skill with its tier and status',
    lint: 'Check skills against the Agent Skills standard',
    run: 'Call a function skill',
    prompt: "Print edd's conventions as a prompt for a model",
  },
  Test: {
    eval: 'Run unit and trigger evalsets',
    compare: 'Show what broke and what was fixed between two runs',
    report: 'Render a past run, or merge shards',
  },
  Release: {
    promote: 'Evaluate skills and grant a tier, with evidence',
    demote: 'Take a tier away',
    check: 'Verify that all evidence still holds, with no model',
    mount: "Keep a coding client's skills folder in step",
    mcp: 'Serve the mounted skills over MCP on stdio',
  },
  Improve: {
    cases: "Add cases to a skill's evalsets",
    optimize: "Improve a skill's description from its failures",
    mutate: 'Find bugs that the evalsets would not notice',
    harvest: "Turn agents' real runs into eval cases",
  },
  Operate: {
    agent: 'List, run and manage agents',
    serve: 'Host the agents, the API and the dashboard',
  },
};
