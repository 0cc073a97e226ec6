import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";

import { answer, api, findingAt, type Schemas } from "../api/client";
import { useToken, useWrite } from "../api/queries";
import { SelectField, TextField } from "../components/controls";
import { FileField } from "../components/FileField";
import { Card } from "../components/layout";
import { Loaded, Refusal } from "../components/states";
import { JobTable, RESULT_COLUMN } from "../jobs/JobTable";
import { describeProgress, unfinished, useFollowedSubmission } from "../jobs/progress";

const SOURCES = [
  { value: "archive", label: "An archive" },
  { value: "git", label: "A git repository" },
];
const EMPTY = { url: "", ref: "", folder: "", name: "", version: "", licence: "" };
type Draft = typeof EMPTY;

const given = (text: string): string | undefined => text.trim() || undefined;

function addEngines(draft: Draft, file: File | undefined): Promise<Schemas["AddedEngine"][]> {
  const stated = {
    folder: draft.folder.trim(),
    name: given(draft.name),
    version: given(draft.version),
    licence: given(draft.licence),
  };
  if (!file) {
    const body = { ...stated, url: draft.url.trim(), ref: given(draft.ref) ?? "HEAD" };
    return answer(api.POST("/api/v1/snapshots/from-git", { body }));
  }
  return answer(
    api.POST("/api/v1/snapshots/from-archive", {
      params: { query: { ...stated, file_name: file.name } },
      // The generated type of a raw body is a string; the serialiser sends the file itself.
      body: file.name,
      bodySerializer: () => file,
      headers: { "Content-Type": "application/octet-stream" },
    }),
  );
}

function Check({ id }: { id: number }): ReactNode {
  const query = useFollowedSubmission(id);
  return (
    <Loaded query={query} what="the check">
      {(submission) => {
        const { progress, unsuccessful } = submission;
        const waiting = unfinished(progress) > 0;
        const passed = progress.done === progress.total && !Object.keys(unsuccessful).length;
        return (
          <>
            <p role="status">
              <strong>{waiting ? "Being checked" : passed ? "Passed" : "Not passed"}:</strong>{" "}
              {describeProgress(submission)}.{" "}
              <Link to="/submissions/$id" params={{ id: String(id) }}>
                Submission {id}
              </Link>
            </p>
            <JobTable filter={{ submission_id: id }} settled={!waiting} extra={[RESULT_COLUMN]} />
          </>
        );
      }}
    </Loaded>
  );
}

export function AddEngine(): ReactNode {
  const token = useToken();
  const [source, setSource] = useState("archive");
  const [file, setFile] = useState<File>();
  const [draft, setDraft] = useState(EMPTY);
  const fromGit = source === "git";
  const add = useWrite(() => addEngines(draft, fromGit ? undefined : file));
  // The form outlives a session that ends while it is being filled in.
  if (token?.role !== "admin" && add.isIdle) {
    return <p className="muted small">An admin who has signed in can add an engine here.</p>;
  }
  const field = (key: keyof Draft, label: string, hint: string): ReactNode => (
    <TextField
      label={label}
      hint={hint}
      value={draft[key]}
      error={findingAt(add.error, key)}
      onChange={(value) => setDraft({ ...draft, [key]: value })}
    />
  );
  const atAField = Object.keys(EMPTY).some((key) => findingAt(add.error, key));
  return (
    <>
      <Card
        title="Add an engine"
        lead="The server only reads it. Agents then build it and check that it signs correctly. It replaces an added engine of the same name."
      >
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            add.mutate(undefined);
          }}
        >
          <div className="fields wide">
            <SelectField
              label="From"
              choices={SOURCES}
              value={source}
              onChange={(value) => {
                setSource(value);
                setFile(undefined);
              }}
            />
            {fromGit ? (
              <>
                {field("url", "Repository", "An https or ssh URL.")}
                {field("ref", "Branch, tag or commit", "By default its main branch.")}
              </>
            ) : (
              <FileField label="Archive" hint="A tar or zip file." onChange={setFile} />
            )}
          </div>
          <div className="fields wide">
            {field("folder", "Folder", "The engine’s, if it is not at the top.")}
            {field("name", "Name", "By default the manifest’s or the folder’s.")}
            {field("version", "Version", "Of the scheme’s specification. Optional.")}
            {field("licence", "Licence", "Of the code. Optional.")}
          </div>
          {!atAField && <Refusal error={add.error} />}
          <div className="row">
            <button
              className="primary"
              disabled={add.isPending || !(fromGit ? given(draft.url) : file)}
            >
              {add.isPending ? "Reading it…" : "Add and check"}
            </button>
          </div>
        </form>
      </Card>
      {add.data?.map(({ snapshot, check_id: id }) => (
        <Card key={snapshot.digest} title={`Check of ${snapshot.engine}`}>
          {id === null ? <p>It was added, but has no named set to try.</p> : <Check id={id} />}
        </Card>
      ))}
    </>
  );
}
