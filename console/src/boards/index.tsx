import "./boards.css";
import { useLocation } from "wouter";
import { useAddress } from "../ui/page";
import { BoardPage } from "./board";
import { BoardList } from "./board-list";
import { QueryList } from "./query-list";

export { SharedBoard } from "./shared";

export function Boards() {
  const [path] = useLocation();
  const { board } = useAddress().parameters;
  if (path === "/boards/queries") return <QueryList />;
  return board ? <BoardPage key={board} id={board} /> : <BoardList />;
}
