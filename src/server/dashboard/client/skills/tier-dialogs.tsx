import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { SkillPage } from '../../wire.ts';
import { api, change } from '../api.ts';
import { DialogButton } from '../dialog.tsx';
import { jobIsRunning, startJob } from '../job.tsx';
import { TIERS } from './standing.tsx';

function TierChoice({ skill }: { skill: SkillPage }): VNode {
  const [chosen, setChosen] = useState(skill.next?.tier ?? skill.tier);
  return (
    <>
      <fieldset class="choices">
        <legend class="label">The tier to earn. Each includes the gates of those below it.</legend>
        {TIERS.map(({ tier, gates }) => (
          <label key={tier} class="choice card">
            <input
              type="radio"
              name="tier"
              value={tier}
              checked={tier === chosen}
              onChange={() => setChosen(tier)}
            />
            <span>
              <strong>Tier {tier}</strong>
              <span class="label">{gates.join('. ')}.</span>
            </span>
          </label>
        ))}
      </fieldset>
      {chosen === 1 && (
        <label class="choice">
          <input type="checkbox" name="offline" />
          Use no model: the tier is then provisional
        </label>
      )}
      {chosen === 3 && (
        <label class="choice">
          <input type="checkbox" name="yes" required />I consent to tier 3 for {skill.name}
        </label>
      )}
    </>
  );
}

export function Promote({ skill }: { skill: SkillPage }): VNode {
  const { name, agents } = skill;
  return (
    <DialogButton
      label="Promote"
      title={`Promote ${name}`}
      confirm="Run the gates"
      disabled={jobIsRunning.value}
      onConfirm={(form) =>
        startJob({
          action: 'promote',
          skill: name,
          tier: Number(form.get('tier')),
          yes: form.has('yes'),
          offline: form.has('offline'),
        })
      }
    >
      <TierChoice skill={skill} />
      <p class="muted">
        Running agents keep the code that they started with.
        {agents.length > 0 && ` Restart ${agents.join(', ')} afterwards to use this version.`}
      </p>
    </DialogButton>
  );
}

export function Demote({ skill: { name, agents } }: { skill: SkillPage }): VNode {
  return (
    <DialogButton
      label="Demote"
      title={`Demote ${name}?`}
      confirm="Demote"
      danger
      onConfirm={() => change('POST', api`/skills/${name}/demote`)}
    >
      <p>It goes back to tier 0, loses its evidence and is no longer mounted.</p>
      <p class="muted">
        Running agents keep the code that they started with.
        {agents.length > 0 &&
          ` Stop ${agents.join(', ')} to end its use. An agent that names an unmounted skill does not start again.`}
      </p>
    </DialogButton>
  );
}
