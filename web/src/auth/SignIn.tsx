import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import "./auth.css";
import { type FormEvent, useEffect, useState } from "react";
import { api, errorText } from "../api/client";
import { Button } from "../ui/Button";
import { Field } from "../ui/Field";

export function SignIn() {
  const [error, setError] = useState("");

  // A link that had worked would have been taken out of the address. The daemon says why this one did not.
  useEffect(() => {
    const token = new URLSearchParams(location.search).get("token");
    if (token) signIn(token, setError);
  }, []);

  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const pasted = String(new FormData(event.currentTarget).get("token")).trim();
    const token = /[?&]token=([^&#]+)/.exec(pasted)?.[1] ?? pasted;
    signIn(token, setError);
  }

  return (
    <main className="alone">
      <form className="card stack sign-in" onSubmit={submit}>
        <img src="icon.svg" alt="" width={36} height={36} />
        <h1>{t`Sign in to Roost`}</h1>
        <p className="muted">
          <Trans>
            Run <code>roost</code> on the machine that hosts your agents, and open the link that it prints.
          </Trans>
        </p>
        <Field
          label={t`Token`}
          name="token"
          type="password"
          required
          hint={t`Or paste that link, or the output of “roost token”.`}
        />
        {error && (
          <p className="error-text" role="alert">
            {error}
          </p>
        )}
        <Button type="submit" variant="primary">
          {t`Sign in`}
        </Button>
      </form>
    </main>
  );
}

function signIn(token: string, refuse: (reason: string) => void): void {
  api.post("login", { body: { token } }).then(
    () => location.reload(),
    (failure) => refuse(errorText(failure)),
  );
}
